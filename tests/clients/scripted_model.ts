// Stands where a model would, so that pi calls tools with no network: a prompt `{"tool": NAME,
// "input": {...}}` becomes that tool call.
import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function scriptedModel(pi: ExtensionAPI): void {
  const model = fauxProvider({ provider: "scripted", models: [{ id: "scripted" }] });
  pi.registerProvider(model.provider);
  pi.on("input", ({ text }) => {
    const { tool, input } = JSON.parse(text);
    model.setResponses([
      fauxAssistantMessage(fauxToolCall(tool, input), { stopReason: "toolUse" }),
      fauxAssistantMessage("done"),
    ]);
  });
}
