// opencode 2's events, put into the payloads of opencode 1.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { channel } from "./channel.js";
import * as builder from "./launcher.js";

function skills() {
  const folder = join(builder.root, "skills");
  return readdirSync(folder).flatMap((id) => {
    const path = join(folder, id, "SKILL.md");
    try {
      const [, head, content] = readFileSync(path, "utf8").match(/^---\r?\n(.*?)\n---\r?\n(.*)$/s);
      return [{ id, name: id, description: Bun.YAML.parse(head).description, path, content }];
    } catch {
      return []; // a stray file
    }
  });
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export async function setup(opencode) {
  if (!opencode.tool?.hook) return; // opencode 1 calls this too, with no hooks
  const { directory } = opencode.location;
  const lineage = builder.lineage((sessionID) => opencode.session.get({ sessionID }));
  const startTexts = new Map();
  const started = new Set();
  const terminals = new Set();
  const owners = new Map();
  const callIDs = new Map();
  let calls = 0;
  let screen;

  async function describe(id) {
    const servers = await opencode.mcp.list().catch(() => ({}));
    const mcp = servers.data?.map((server) => server.name);
    return { directory, ...(await lineage(id)), mcp, unattended: ![...terminals].some(isAlive) };
  }

  async function ask(event, id, fields) {
    const about = await describe(id);
    const answer = await builder.ask(event, { ...about, ...fields });
    for (const toast of builder.toasts(answer)) screen?.events.emit("toast", { ...toast, sessionID: about.top }).catch(() => {});
    return answer;
  }

  async function startText(id) {
    const about = await describe(id);
    const continued = started.has(id) || about.session.tokens?.output > 0;
    started.add(id);
    return builder.startText(about, continued);
  }

  // The guard comes first, so that a fault in a later step cannot leave it out.
  // Each call that `execute` makes comes here too, with the id of that `execute`.
  const key = ({ id, tool, input }) => JSON.stringify([id, tool, input]);
  await opencode.tool.hook("execute.before", async (call) => {
    const { tool, sessionID, input: args } = call;
    const callID = `${call.id}-${++calls}`;
    const { refuse } = await ask("pre-tool", sessionID, { input: { tool, sessionID, callID }, output: { args } });
    if (refuse) throw new Error(refuse);
    callIDs.set(key(call), [...(callIDs.get(key(call)) ?? []), callID]);
    if (tool === "shell") owners.set(args?.command, (await lineage(sessionID)).top);
  });

  await opencode.tool.hook("execute.after", async (call) => {
    const { tool, sessionID, input: args, result } = call;
    const callID = callIDs.get(key(call))?.shift() ?? call.id;
    if (!callIDs.get(key(call))?.length) callIDs.delete(key(call));
    if (!result) return;
    const parts = typeof result.content === "string" ? [{ type: "text", text: result.content }] : (result.content ?? []);
    const { exit, status } = result.output ?? {};
    // A command in the background has not ended. One that ended with no code was cut short.
    const metadata = tool === "shell" && status !== "running" ? { exit: exit ?? null } : {};
    const output = { output: parts.map((part) => part.text ?? "").join("\n"), metadata };
    const { context } = await ask("post-tool", sessionID, { input: { tool, sessionID, callID, args }, output });
    if (context) call.result = { ...result, content: [...parts, { type: "text", text: context }] };
  });

  // This hook is not told the session, so the command finds it.
  await opencode.shell.hook("create.before", ({ command, env }) => {
    env.PATH = `${env.PATH ?? process.env.PATH}:${builder.commands}`;
    if (owners.has(command)) env.BUILDER_OPENCODE_SESSION = owners.get(command);
    owners.delete(command);
  });

  // opencode stores none of this text. One text for each session keeps the prompt cache valid.
  await opencode.session.hook("context", async ({ sessionID, system }) => {
    if (!startTexts.has(sessionID)) startTexts.set(sessionID, startText(sessionID));
    const text = await startTexts.get(sessionID);
    if (text) system.push({ type: "text", text });
  });

  await opencode.session.hook("compaction", ({ sessionID }) => void startTexts.delete(sessionID));

  await opencode.session.hook("prompt", async ({ sessionID, prompt, metadata }) => {
    // The agent writes the prompt of a schedule, so that is never a yes.
    const output = { parts: [{ text: prompt.text, synthetic: Boolean(metadata?.schedule) }] };
    const { context: text } = await ask("prompt", sessionID, { input: { sessionID }, output });
    if (text) await opencode.session.synthetic({ sessionID, text, resume: false }).catch(() => {});
  });

  await opencode.session.hook("experimental.idle", async ({ sessionID }) => {
    const { block: text } = await ask("stop", sessionID);
    if (text) await opencode.session.synthetic({ sessionID, text }).catch(() => {});
  });

  await opencode.skill.transform((editor) => {
    for (const skill of skills()) if (!editor.get(skill.id)) editor.add(skill);
  });

  screen = await opencode.rpc.register(channel, {
    async attend({ pid }) {
      terminals.add(pid);
      return {};
    },
  });

  const end = new AbortController();
  (async () => {
    for await (const { type, data } of opencode.event.subscribe({ signal: end.signal })) {
      const isCut = type === "session.execution.interrupted" || type === "session.execution.failed";
      if (isCut && started.has(data.sessionID)) ask("stop", data.sessionID, { cut: true });
    }
  })().catch(() => {});
  return () => end.abort();
}
