import { existsSync } from 'node:fs';
import { z } from 'zod';
import { readText, replaceFile } from '../../base/files.ts';
import { day } from '../../base/text.ts';

const spendingSchema = z.object({ day: z.string(), calls: z.number(), tokens: z.number() });
type Spending = z.infer<typeof spendingSchema>;
const ledgerSchema = spendingSchema.extend({ earlier: z.array(spendingSchema).default([]) });

/** Some years of working days, in a file that is still quick to replace. */
const MOST_DAYS = 1000;

function readDays(path: string): Spending[] {
  if (!existsSync(path)) return [];
  try {
    const { earlier, ...latest } = ledgerSchema.parse(JSON.parse(readText(path)));
    return [...earlier, latest];
  } catch {
    // Waymark replaces the file whole, so someone else changed it. Counting afresh risks one day's budget at most.
    return [];
  }
}

/** The LLM calls and tokens of each local day, kept on disk so that a restart does not renew the budget. */
export class TokenLedger {
  /** Oldest first. */
  days: Spending[];

  constructor(private readonly path: string) {
    this.days = readDays(path);
  }

  today(): Spending {
    const date = day(Date.now());
    return this.days.findLast((one) => one.day === date) ?? { day: date, calls: 0, tokens: 0 };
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
    const earlier = this.days.filter((one) => one.day !== spending.day).slice(-MOST_DAYS);
    replaceFile(this.path, `${JSON.stringify({ v: 1, ...spending, earlier })}\n`);
    this.days = [...earlier, spending];
  }
}
