import { existsSync } from 'node:fs';
import { z } from 'zod';
import { readText, replaceFile } from '../../base/files.ts';
import { day } from '../../base/text.ts';

const spendingSchema = z.object({ day: z.string(), calls: z.number(), tokens: z.number() });
type Spending = z.infer<typeof spendingSchema>;

function readSpending(path: string): Spending | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return spendingSchema.parse(JSON.parse(readText(path)));
  } catch {
    // Waymark replaces the file whole, so someone else changed it. Counting afresh risks one day's budget at most.
    return undefined;
  }
}

/** The LLM calls and tokens of the current local day, kept on disk so that a restart does not renew the budget. */
export class TokenLedger {
  private latest: Spending | undefined;

  constructor(private readonly path: string) {
    this.latest = readSpending(path);
  }

  today(): Spending {
    const date = day(Date.now());
    return this.latest?.day === date ? this.latest : { day: date, calls: 0, tokens: 0 };
  }

  /** Charges a call's estimated tokens before it is made. The function returned puts the true count in their place. */
  charge(estimate: number): (tokens: number) => void {
    const before = this.today();
    this.write({ day: before.day, calls: before.calls + 1, tokens: before.tokens + estimate });
    return (tokens) => {
      const now = this.today();
      this.write({ ...now, tokens: now.tokens + tokens - (now.day === before.day ? estimate : 0) });
    };
  }

  private write(spending: Spending): void {
    replaceFile(this.path, `${JSON.stringify({ v: 1, ...spending })}\n`);
    this.latest = spending;
  }
}
