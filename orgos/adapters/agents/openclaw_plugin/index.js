// Hands each of OpenClaw's tool calls to the commands in `guards`, as Claude Code would hand it to a hook.
// Only an exit status of 0 from every one of them lets the call run. The last guard is the gate.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { initializeGlobalHookRunner } from "openclaw/plugin-sdk/hook-runtime";
import { getGlobalHookRunner } from "openclaw/plugin-sdk/plugin-runtime";

function objection([program, ...args], call) {
  return new Promise((resolve) => {
    const child = execFile(program, args, (error, _stdout, stderr) =>
      resolve(error && (stderr.trim() || `Blocked by orgos: ${error.message}`)),
    );
    child.stdin.on("error", () => {}); // a guard that exits before reading is judged by its status
    child.stdin.end(JSON.stringify(call));
  });
}

export default {
  id: "orgos-gate",
  name: "orgos gate",
  description: "Holds what cannot be undone until the founder approves it.",
  register(api) {
    const { guards, cwd, context } = api.pluginConfig;
    // `openclaw agent exec` loads plugins but starts nothing that would call their hooks.
    if (!getGlobalHookRunner()) initializeGlobalHookRunner({ hooks: [], typedHooks: [], plugins: [] });

    api.on("before_tool_call", async (event, { agentId }) => {
      const call = {
        hook_event_name: "PreToolUse",
        tool_name: event.toolName.includes("__") ? `mcp__${event.toolName}` : event.toolName,
        tool_kind: event.toolKind,
        tool_input: event.params,
        cwd: cwd ?? api.runtime.agent.resolveAgentWorkspaceDir(api.config, agentId),
      };
      for (const guard of guards) {
        const blockReason = await objection(guard, call);
        if (blockReason) return { block: true, blockReason };
      }
    });
    if (!context) return;
    const known = {};
    const save = (facts) => writeFileSync(context, JSON.stringify(Object.assign(known, facts)));

    // The gate's mark is left from a hook, because a plugin that has loaded may still never be called.
    api.on("before_agent_run", async () => {
      await objection(guards.at(-1), { hook_event_name: "SessionStart" });
      return { outcome: "pass" };
    });
    // `llm_output` comes only at the end of a turn, so one that is stopped is counted from its messages.
    const soFar = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
    api.on("before_message_write", ({ message }) => {
      if (message?.role !== "assistant" || !message.usage) return;
      for (const key of Object.keys(soFar)) soFar[key] += message.usage[key] ?? 0;
      save({ usage: soFar });
    });
    api.on("llm_output", ({ lastAssistant, contextTokenBudget, usage }) => {
      const { input = 0, cacheRead = 0, cacheWrite = 0 } = lastAssistant?.usage ?? {};
      const used = input + cacheRead + cacheWrite;
      save({ used, window: contextTokenBudget, usage: usage ?? soFar });
    });
  },
};
