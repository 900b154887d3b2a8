export async function renderFindings(_workspaceIds: string[]): Promise<string> {
  return '\nTry: waymark list --all';
}
