// Written by `reflect install --agent opencode`, which also replaces any edit. It passes OpenCode's
// events to `reflect hook`, and does nothing where reflect is missing.
import { execFile } from "node:child_process";

const reflectProgram = "reflect";

export const Reflect = async ({ directory }) => {
  const send = (hook_event_name, session_id, details) =>
    new Promise((resolve) => {
      const words = ["hook", "--agent", "opencode"];
      const child = execFile(reflectProgram, words, { timeout: 10000 }, (failure, printed) =>
        resolve(failure || !printed ? {} : JSON.parse(printed).hookSpecificOutput),
      );
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ hook_event_name, session_id, cwd: directory, ...details }));
    }).catch(() => ({}));

  // The system prompt is made anew for each request, so a session's briefing is kept here.
  const briefings = new Map();
  const start = (session, source) =>
    briefings.set(session, send("SessionStart", session, { source })).get(session);
  const briefing = (session) => briefings.get(session) ?? start(session, "startup");

  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") await start(event.properties.sessionID, "compact");
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(sessionID)).additionalContext;
      if (text) system.push(text);
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      await briefing(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const text = (await send("UserPromptSubmit", sessionID, { prompt })).additionalContext;
      if (text) parts.push({ ...typed[0], id: `${typed[0].id}r`, text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool !== "bash") return;
      const answer = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!/^(bash|\w*edit|write|\w*patch)$/.test(tool)) return;
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const answer = await send("PostToolUse", sessionID, { ...call, tool_response: result });
      if (answer.additionalContext) result.output += `\n\n${answer.additionalContext}`;
    },
  };
};
