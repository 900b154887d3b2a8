import { Client } from '../client/client.ts';
import { serveMcp } from './server.ts';

// `waymark mcp` stays beside every running agent, so it has a bundle without the other commands.
serveMcp(new Client(), process.cwd());
