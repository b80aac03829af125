// `builder sync` writes this file. It carries opencode's events to the hooks in builder.json.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const hooks = [/* hooks */];
const runner = fileURLToPath(new URL("../../.builder/hook", import.meta.url));

async function server({ client, directory }) {
  const startTexts = new Map();
  const turns = new Map();
  let mcp = [];

  // It waits for each script, because `opencode run` exits as soon as its loop ends.
  function ask(event, input, output) {
    const payload = JSON.stringify({ directory, mcp, input, output });
    const answers = hooks.filter((words) => words[1] === event).map((words) => {
      const { stdout, stderr, error } = spawnSync(runner, words, { input: payload, encoding: "utf8" });
      const message = error?.code === "ENOENT" ? ".builder/hook cannot start. Run `builder sync`." : stderr?.trim();
      if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
      return event === "session-start" ? { context: stdout?.trim() } : JSON.parse(stdout || "{}");
    });
    const all = (key) => answers.map((answer) => answer[key]).filter(Boolean).join("\n\n");
    return { context: all("context"), refuse: all("refuse"), block: all("block") };
  }

  return {
    async config(config) {
      mcp = Object.keys(config.mcp ?? {});
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (!sessionID) return;
      if (!startTexts.has(sessionID)) startTexts.set(sessionID, ask("session-start", { sessionID }).context);
      if (startTexts.get(sessionID)) system[0] = `${system[0] ?? ""}\n\n${startTexts.get(sessionID)}`;
    },

    async "chat.message"(input, output) {
      if (output.parts.every((part) => part.synthetic)) return;
      const { sessionID, messageID, id } = output.parts.at(-1);
      const { data } = await client.session.get({ path: { id: sessionID } }).catch(() => ({}));
      if (data?.parentID) return;
      turns.set(sessionID, output.message);
      const { context: text } = ask("prompt", input, output);
      if (text) output.parts.push({ id: `${id}t`, sessionID, messageID, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"(input, output) {
      const { refuse } = ask("pre-tool", input, output);
      if (refuse) throw new Error(refuse);
    },

    async "tool.execute.after"(input, output) {
      const { context: text } = ask("post-tool", input, output);
      if (text && Array.isArray(output.content)) output.content.push({ type: "text", text });
      else if (text) output.output = `${output.output ?? ""}\n\n${text}`;
    },

    // A turn is continued at most once, so a hook cannot make a loop.
    async event({ event }) {
      const part = event.properties?.part;
      if (part?.type !== "step-finish" || part.reason !== "stop" || !turns.has(part.sessionID)) return;
      const { agent, model } = turns.get(part.sessionID);
      turns.delete(part.sessionID);
      const { block: text } = ask("stop", { sessionID: part.sessionID });
      const body = { agent, model, noReply: true, parts: [{ type: "text", text, synthetic: true }] };
      if (text) client.session.prompt({ path: { id: part.sessionID }, body }).catch(() => {});
    },
  };
}

export default { id: "builder-team", server };
