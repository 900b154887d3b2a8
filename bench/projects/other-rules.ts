/** Counts the alarms of other tools' loop rules on the test projects. Usage: npx tsx bench/projects/other-rules.ts SESSIONS OWNER/NAME... */
import { join } from 'node:path';
import { packagePath } from '../../src/base/package-path.ts';
import { alarmsOf, BASELINES } from '../guard/baselines.ts';
import { eventsIn } from '../guard/datasets.ts';
import { readLabels } from './labels.ts';
import { isDuring } from './score.ts';
import { readSessions } from './sessions.ts';

const [sessions, ...repositories] = process.argv.slice(2);
if (!sessions || repositories.length === 0) throw new Error('Give the folder of sessions, then the projects.');

const rules = Object.entries(BASELINES).map(([name, rule]) => ({ name, rule, alarms: 0, caught: 0 }));
for (const repository of repositories) {
  const labels = readLabels(packagePath('bench', 'projects', 'labels', 'test'), repository).episodes;
  for (const { path, name } of readSessions(join(sessions, repository.replace('/', '+')))) {
    const events = await eventsIn(path);
    const episodes = labels.flatMap(({ session, episodes }) => (session === name ? episodes : []));
    for (const counts of rules) {
      const alarms = alarmsOf(counts.rule, events);
      counts.alarms += alarms.length;
      counts.caught += episodes.filter((episode) => alarms.some((alarm) => isDuring(alarm, episode))).length;
    }
  }
}
for (const { name, alarms, caught } of rules) console.log(`${name}: ${alarms} alarms, ${caught} episodes`);
