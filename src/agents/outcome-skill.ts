/** The `/outcome` skill, which `install` writes to `<skills folder>/outcome/SKILL.md`. */
export const OUTCOME_SKILL = {
  name: 'outcome',
  text: `---
name: outcome
description: Records in Waymark whether this session's work was a success, a failure or partial, with an analysis of why. Use only when the user asks to record the outcome.
argument-hint: success|failure|partial [comment]
---

# Record this session's outcome

The user wants Waymark to know how this session went. Their verdict and any comment came with the request: $ARGUMENTS

1. Take \`result\` (success, failure or partial) from the user. If they gave none, ask; do not grade your own work.
2. Look back over the session and call the \`record_outcome\` tool of the \`waymark\` MCP server once, with:
   - \`feedback\`: the user's comment, word for word, if they made one.
   - \`trigger\`: the last thing the user said about the work before this request.
   - \`phase\`: how far the work got: exploring, implementing or verifying.
   - \`confidence\`: how sure you sounded when you reported the work: low, medium or high.
   - \`memoryUsed\`: whether you used anything from a Waymark note or search.
   - \`relatedFiles\` and \`relatedSymbols\`: the few that mattered.
   - Unless it was a success, \`failurePoint\` (the step that went wrong, in a few words) and \`rootCause\` (why, in a sentence).
3. If that tool is not available, run \`waymark outcome RESULT --feedback "COMMENT"\` instead.
4. Say in one line what was recorded. Change nothing else.
`,
};
