import './styles/index.css';
import { type JSX, render } from 'preact';
import { when } from '../../base/amounts.ts';
import { presentInsights } from '../../features/outcomes/present.ts';
import type { Report } from '../summary.ts';
import { Brand, Heading, Linked } from './parts/basics.tsx';
import { Blocks } from './parts/blocks.tsx';
import { SummaryBody } from './parts/summary.tsx';

function ReportPage({ report }: { report: Report }): JSX.Element {
  return (
    <Linked.Provider value={false}>
      <main class="alone">
        <Brand />
        <Heading title={report.title} lead={`How work with coding agents has gone here, as of ${when(report.tsMs)}.`} />
        <SummaryBody {...report} />
        {report.insights.sessions > 0 && (
          <>
            <Heading title="Insights" />
            <Blocks of={presentInsights(report.insights)} />
          </>
        )}
      </main>
    </Linked.Provider>
  );
}

const report: Report = JSON.parse(document.getElementById('data')?.textContent ?? '');
document.title = `${report.title} · Waymark report`;
render(<ReportPage report={report} />, document.body.appendChild(document.createElement('div')));
