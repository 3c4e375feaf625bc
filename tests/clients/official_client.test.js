// The official client against `sshgate mcp`. tests/e2e/clients sets up the gateway: the host
// web-1 is in `ask` mode, and `sshgate` is on PATH.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** @param {{content?: unknown}} result */
function textOf(result) {
  return /** @type {{text: string}[]} */ (result.content).map(({ text }) => text).join("");
}

/** @type {[string, import("@modelcontextprotocol/client").ClientOptions][]} */
const eras = [
  ["2025-11-25", {}],
  ["2026-07-28", { versionNegotiation: { mode: "auto" } }],
];

for (const [version, options] of eras) {
  test(`revision ${version}`, async (context) => {
    const client = new Client(
      { name: "sshgate-tests", version: "1" },
      { ...options, capabilities: { elicitation: { form: {} } } },
    );
    /** @type {string[]} */
    const questions = [];
    client.setRequestHandler("elicitation/create", ({ params }) => {
      questions.push(params.message);
      return params.message.includes("unwanted") ? { action: "decline" } : { action: "accept", content: {} };
    });
    const env = /** @type {Record<string, string>} */ (process.env);
    await client.connect(new StdioClientTransport({ command: "sshgate", args: ["mcp"], env }));
    context.after(() => client.close());
    /** @param {string} command */
    const run = (command) => client.callTool({ name: "ssh_run", arguments: { host: "web-1", command } });

    assert.equal(client.getNegotiatedProtocolVersion(), version);
    assert.match(client.getInstructions() ?? "", /Never approve/);
    const { tools } = await client.listTools();
    assert.equal(tools.find(({ name }) => name === "ssh_inspect")?.annotations?.readOnlyHint, true);
    assert.equal((await client.listPrompts()).prompts.length, 3);
    const prompt = await client.getPrompt({ name: "safe_change", arguments: { host: "web-1" } });
    assert.match(JSON.stringify(prompt.messages), /web-1/);
    await assert.rejects(client.callTool({ name: "ssh_nothing" }), { code: -32602 });

    assert.match(textOf(await client.callTool({ name: "ssh_hosts" })), /web-1/);
    const echoes = await Promise.all(["a", "b", "c"].map((word) => run(`echo ${word}`)));
    assert.deepEqual(echoes.map((result) => textOf(result)[0]), ["a", "b", "c"]);
    assert.equal(questions.length, 0);

    assert.match(textOf(await run(`touch ~/${version} && echo made`)), /^made\n\[ok/);
    const refused = await run(`touch ~/unwanted-${version}`);
    assert.equal(refused.isError, true);
    assert.match(textOf(refused), /^\[denied/);
    assert.equal(questions.length, 2);
  });
}
