// The real pi with sshgate's package. tests/e2e/clients sets up the gateway: the host web-1 is
// trusted, and `sshgate` and `pi` are on PATH.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const scripted = ["--no-session", "-e", `${here}scripted_model.ts`, "--model", "scripted/scripted"];

/** @param {string} program @param {string[]} words */
function outputOf(program, ...words) {
  return execFileSync(program, words, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

const openTunnels = () => JSON.parse(outputOf("sshgate", "tunnel", "list", "--json")).tunnels.length;

/** @param {string} tool @param {object} input */
function toolPrompt(tool, input) {
  return JSON.stringify({ tool: `mcp__sshgate__${tool}`, input });
}

test("the package gives pi tools, commands and a tunnel widget", async (context) => {
  const pi = spawn("pi", ["--mode", "rpc", ...scripted, "-e", `${here}../../integrations/pi`], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  context.after(() => pi.kill());
  const lines = createInterface({ input: pi.stdout })[Symbol.asyncIterator]();
  /** Reads pi's events up to the first that matches. @param {RegExp} pattern @returns {Promise<string>} */
  async function event(pattern) {
    const { done, value } = await lines.next();
    assert.ok(!done, `pi ended before ${pattern}`);
    assert.doesNotMatch(value, /"type":"extension_error"|"success":false/);
    return pattern.test(value) ? value : event(pattern);
  }
  /** @param {object} request */
  const send = (request) => pi.stdin.write(`${JSON.stringify(request)}\n`);

  send({ type: "get_commands" });
  assert.match(await event(/get_commands/), /skill:sshgate-remote-work/);
  send({ type: "prompt", message: "/ssh @web-1 echo $((6 * 7))" });
  assert.match(await event(/"notify"/), /"42"/);
  send({ type: "prompt", message: "/ssh-key" });
  assert.match(await event(/"notify"/), /SHA256:.*"notifyType":"info"/);

  // With no host: /ssh has set the one that the tools use too.
  const tunnel = { action: "start", name: "db", listen: "0", to: "127.0.0.1:9" };
  send({ type: "prompt", message: toolPrompt("ssh_tunnel", tunnel) });
  assert.match(await event(/widgetLines/), /SSH tunnel web-1\/db: 127.0.0.1:\d+ -> 127.0.0.1:9/);
  assert.match(await event(/statusText/), /SSH tunnel db on 127.0.0.1/);

  assert.equal(openTunnels(), 1);
  pi.stdin.end();
  await once(pi, "exit");
  for (let tries = 0; tries < 300 && openTunnels() > 0; ++tries) await sleep(100);
  assert.equal(openTunnels(), 0);
});

test("`sshgate install pi` works, silently without a UI", () => {
  assert.match(outputOf("sshgate", "install", "pi"), /run pi mcp add sshgate(?!.*failed)/);
  const prompt = toolPrompt("ssh_run", { host: "web-1", command: "echo $((6 * 9))" });
  const events = outputOf("pi", "--mode", "json", ...scripted, prompt);
  assert.match(events, /54\\n\[ok/);
  assert.doesNotMatch(events, /extension_ui_request|extension_error/);
  assert.match(outputOf("sshgate", "audit", "export"), /"session":"pi-[^\n]*6 \* 9/);

  outputOf("sshgate", "uninstall", "pi");
  assert.doesNotMatch(outputOf("pi", "mcp", "list"), /sshgate:/);
});
