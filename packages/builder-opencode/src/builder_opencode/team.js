// `builder sync` writes this file. It carries opencode's events to the hooks in builder.json.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

// prettier-ignore
const hooks = [/* hooks */];
// prettier-ignore
const runner = fileURLToPath(new URL("../../.builder/hook", import.meta.url));

// It waits for each script, because `opencode run` exits as soon as its loop ends.
// prettier-ignore
function run(event, fields, warn) {
  const payload = JSON.stringify(fields);
  const answers = hooks.filter((words) => words[1] === event).map((words) => {
    const { stdout, stderr, error } = spawnSync(runner, words, { cwd: fields.directory, input: payload, encoding: "utf8" });
    const message = error?.code === "ENOENT" ? ".builder/hook cannot start. Run `builder sync`." : stderr?.trim();
    if (message) warn(message);
    return event === "session-start" ? { context: stdout?.trim() } : JSON.parse(stdout || "{}");
  });
  const all = (key) => answers.map((answer) => answer[key]).filter(Boolean).join("\n\n");
  return { context: all("context"), refuse: all("refuse"), block: all("block") };
}

// opencode 1 calls this.
// prettier-ignore
async function server({ client, directory }) {
  const startTexts = new Map();
  const turns = new Map();
  let mcp = [];
  const warn = (message) => client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  const ask = (event, input, output) => run(event, { directory, mcp, input, output }, warn);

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

// opencode 2 calls this. opencode 1 does too, but gives it no hooks.
// prettier-ignore
async function setup(opencode) {
  if (!opencode.tool?.hook) return;
  const { directory } = opencode.location;
  const startTexts = new Map();
  const turns = new Set();

  async function ask(event, input, output) {
    const mcp = (await opencode.mcp.list().catch(() => ({}))).data?.map((server) => server.name);
    return run(event, { directory, mcp, input, output }, console.warn);
  }

  await opencode.tool.hook("execute.before", async ({ tool, sessionID, id: callID, input: args }) => {
    const { refuse } = await ask("pre-tool", { tool, sessionID, callID }, { args });
    if (refuse) throw new Error(refuse);
  });

  await opencode.tool.hook("execute.after", async (call) => {
    const { tool, sessionID, id: callID, input: args, result } = call;
    if (!result) return;
    const parts = typeof result.content === "string" ? [{ type: "text", text: result.content }] : (result.content ?? []);
    const output = { output: parts.map((part) => part.text ?? "").join("\n"), metadata: { exit: result.output?.exit } };
    const { context: text } = await ask("post-tool", { tool, sessionID, callID, args }, output);
    if (text) call.result = { ...result, content: [...parts, { type: "text", text }] };
  });

  await opencode.session.hook("context", async ({ sessionID, system }) => {
    if (!startTexts.has(sessionID)) startTexts.set(sessionID, ask("session-start", { sessionID }));
    const { context: text } = await startTexts.get(sessionID);
    if (text) system.push({ type: "text", text });
  });

  await opencode.session.hook("prompt", async ({ sessionID, prompt }) => {
    if ((await opencode.session.get({ sessionID }).catch(() => ({}))).parentID) return;
    turns.add(sessionID);
    const { context: text } = await ask("prompt", { sessionID }, { parts: [{ text: prompt.text }] });
    if (text) await opencode.session.synthetic({ sessionID, text, resume: false });
  });

  await opencode.session.hook("experimental.idle", async ({ sessionID }) => {
    if (!turns.delete(sessionID)) return;
    const { block: text } = await ask("stop", { sessionID });
    if (text) await opencode.session.synthetic({ sessionID, text });
  });
}

export default { id: "builder-team", server, setup };
