/** With Node's start and a spooled copy, these keep a tool hook under 300 ms and any other under 1 s. */
const TOOL_WAIT_MS = 170;
const OTHER_WAIT_MS = 750;

export const isToolEvent = (event: string): boolean => /tool/i.test(event);

/** How long a hook waits for the daemon, unless WAYMARK_HOOK_WAIT_MS says otherwise. */
export const usualWaitMs = (event: string): number => (isToolEvent(event) ? TOOL_WAIT_MS : OTHER_WAIT_MS);
