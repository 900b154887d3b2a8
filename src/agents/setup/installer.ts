/** Where one agent is set up. */
export interface Place {
  /** The agent's folder of user settings, such as ~/.claude. */
  folder: string;
  /** Whether a variable named that folder, even if it is the usual one. */
  isNamed?: boolean;
  userHome: string;
  /** The project's root, when only that project is set up. */
  project?: string;
}

/** What the installed commands run, and on which data. */
export interface Runtime {
  node: string;
  /** Runs the relay, which spares a hook the start of Node. Null where there is none. */
  perl?: string | null;
  /** The package's folder of built files. */
  dist: string;
  home: string;
  /** Set only when the user chose a model cache. */
  models?: string;
  platform: NodeJS.Platform;
}

export interface Setup extends Place {
  runtime: Runtime;
  /** Whether a policy can deny a call, which takes a hook before each tool. */
  strict: boolean;
  /** Whether hooks may call Waymark's MCP server. */
  viaMcp: boolean;
}

/** What a file was like where installing left no trace of it. It never holds a setting, which could be a secret. */
export interface Undo {
  /** The file's text when it had no content, or null when there was no file. */
  blankFile?: string | null;
  /** The white space inside each object or list that was empty, by its path. */
  blanks?: Record<string, string>;
  /** Which of the entries that Waymark needs were there before it. */
  kept?: string[];
}

/** Waymark's part of one file. Both functions throw when they cannot read the text. */
export interface Patch {
  path: string;
  what: 'hooks' | 'MCP server' | 'skill' | 'permissions';
  /** The text with that part present and current. Null stands for no file. */
  apply(text: string | null, undo: Undo): string;
  remove(text: string, undo: Undo): string | null;
}

export interface Installer {
  title: string;
  /** The client's executable. */
  command: string;
  /** The oldest version that has the hooks which Waymark needs, and the last major one known to have kept them. */
  versions: { oldest: string; newestMajor: number };
  folder(userHome: string, env: NodeJS.ProcessEnv): string;
  skillFolder(place: Place): string;
  patches(setup: Setup): Patch[];
  /** Lets the agent call these tools of Waymark's unasked, for a client that would ask. */
  allow?(place: Place, tools: string[]): Patch;
  /** The setting that switches the hooks off in a project, and its file. */
  switchedOff?(place: Place, project: string): string | undefined;
  /** False while the client waits for the user to trust the hooks. */
  isTrusted?(place: Place): boolean;
  /** What the user must still do before the client runs the hooks. */
  caveat?(place: Place): string | undefined;
}
