/** Tells apart the session ids of all five clients, two of which begin with the time. */
const SHORT_ID = 13;

/** A session's id as every listing prints it. */
export const shortId = (agentSessionId: string): string => agentSessionId.slice(0, SHORT_ID);
