// sshgate for pi. The tools are those of `sshgate mcp`, and every decision is the gateway's: this
// file only passes commands on and shows what is open.
import { randomUUID } from "node:crypto";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const [program, ...serverArguments]: [string, ...string[]] = ["sshgate", "mcp"];
const homeOption = serverArguments.slice(1);
const REFRESH_MS = 5000;

interface Tunnel {
  host: string;
  name: string;
  kind: "local" | "remote";
  listen: string;
  to: string;
  expires: string | null;
}

function widgetLine({ host, name, kind, listen, to, expires }: Tunnel): string {
  const route = kind === "local" ? `${listen} -> ${to}` : `${listen} on the host -> ${to} here`;
  return `SSH tunnel ${host}/${name}: ${route}${expires ? ` until ${expires}` : ""}`;
}

function footer([first, ...others]: Tunnel[]): string | undefined {
  if (!first) return undefined;
  if (others.length > 0) return `${others.length + 1} SSH tunnels open`;
  return `SSH tunnel ${first.name} on ${first.listen}`;
}

function show(ctx: ExtensionContext, tunnels: Tunnel[]): void {
  ctx.ui.setWidget("sshgate", tunnels.length > 0 ? tunnels.map(widgetLine) : undefined);
  ctx.ui.setStatus("sshgate", footer(tunnels));
}

export default function sshgate(pi: ExtensionAPI): void {
  // One session for the tools, the commands and pi's shell. The gateway closes its tunnels when pi
  // stops the server.
  const session = (process.env["SSHGATE_SESSION"] ??= `pi-${randomUUID()}`);
  const call = (...words: string[]) =>
    pi.exec(program, [...homeOption, "--session", session, ...words]);
  let refresh: NodeJS.Timeout | undefined;
  let ended = false;

  async function activeHost(): Promise<string | undefined> {
    return (JSON.parse((await call("use", "--json")).stdout) as { target?: string }).target;
  }

  async function showTunnels(ctx: ExtensionContext): Promise<void> {
    if (!ctx.hasUI) return;
    const { code, stdout } = await call("tunnel", "list", "--json");
    if (ended) return;
    const tunnels = code === 0 ? (JSON.parse(stdout) as { tunnels: Tunnel[] }).tunnels : [];
    show(ctx, tunnels);
    clearTimeout(refresh);
    if (tunnels.length > 0) refresh = setTimeout(() => void showTunnels(ctx), REFRESH_MS).unref();
  }

  async function report(ctx: ExtensionContext, ...words: string[]): Promise<void> {
    const { code, stdout, stderr } = await call(...words);
    if (ctx.hasUI) ctx.ui.notify((stdout + stderr).trim() || "done", code === 0 ? "info" : "error");
    await showTunnels(ctx);
  }

  pi.registerMcpServer("sshgate", { command: program, args: serverArguments, exposure: "direct" });

  pi.registerCommand("ssh", {
    description: "Run a command on the active host: /ssh COMMAND, or /ssh @HOST [COMMAND] to switch",
    handler: async (line, ctx) => {
      const [, host, command = ""] = /^\s*(?:@(\w\S*)\s*)?(.*)$/s.exec(line) ?? [];
      if (!command) return report(ctx, "use", ...(host ? [host] : []));
      if (host) await call("use", host);
      return report(ctx, "run", ...(host ? [host] : []), "-n", "--wait", "30s", "--", command);
    },
  });

  pi.registerCommand("ssh-key", {
    description: "Set up key login for the active host, or the one named",
    handler: async (named, ctx) => {
      const host = named.trim() || (await activeHost());
      return report(ctx, "key", "authorize", ...(host ? ["--host", host] : []));
    },
  });

  pi.on("tool_result", async (event, ctx) => {
    if (event.toolName.endsWith("ssh_tunnel") || JSON.stringify(event.input).includes("tunnel")) {
      await showTunnels(ctx);
    }
  });

  pi.on("session_shutdown", (_event, ctx) => {
    ended = true;
    clearTimeout(refresh);
    if (ctx.hasUI) show(ctx, []);
  });
}
