import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { invocation } from '../setup/commands.ts';
import type { Installer, Place, Setup } from '../setup/installer.ts';
import { mcpServer, ownFile } from '../setup/patches.ts';

const MARK = '// Written by `waymark install`, and removed by `waymark uninstall`.';

const base = ({ folder, project }: Place): string => (project ? join(project, '.opencode') : folder);

/** Loads the plugin from the package, so that an update needs no new install and a removed package does no harm. */
function loader({ runtime, strict }: Setup): string {
  const plugin = pathToFileURL(join(runtime.dist, 'opencode-plugin.js')).href;
  const options = { daemon: invocation(runtime, 'daemon', '--framing', 'lines'), strict };
  return `${MARK}
const options = ${JSON.stringify(options, null, 2)};

const plugin = () => import(${JSON.stringify(plugin)});

export default {
  id: "waymark",
  // OpenCode 1 calls server, and OpenCode 2 calls setup.
  server: (context) => plugin().then(({ createHooks }) => createHooks(context, options)).catch(() => ({})),
  setup: (context) => plugin().then(({ setup }) => setup(context, options)).catch(() => {}),
  // For waymark doctor --live.
  test: (payload) => plugin().then(({ test }) => test(payload, options)),
};
`;
}

function configFile({ folder, project }: Place): string {
  const json = join(project ?? folder, 'opencode.json');
  return !existsSync(json) && existsSync(`${json}c`) ? `${json}c` : json;
}

export const opencodeInstaller: Installer = {
  title: 'OpenCode',
  command: 'opencode',
  versions: { oldest: '1.18.29', newestMajor: 2 },
  folder: (userHome, env) => join(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'opencode'),
  skillFolder: (place) => join(base(place), 'skills'),
  patches(setup) {
    const { command, args, env } = invocation(setup.runtime, 'mcp');
    return [
      ownFile(join(base(setup), 'plugins', 'waymark.js'), 'hooks', loader(setup), MARK),
      mcpServer(configFile(setup), 'mcp', { type: 'local', command: [command, ...args], environment: env }),
    ];
  },
  switchedOff: () =>
    /^(?:1|true)$/i.test(process.env.OPENCODE_PURE ?? '') ? 'OPENCODE_PURE in the environment' : undefined,
};
