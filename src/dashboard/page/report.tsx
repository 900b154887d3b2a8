import './styles/index.css';
import { type JSX, render } from 'preact';
import { InsightsBody } from '../../features/outcomes/insights-body.tsx';
import type { Report } from '../summary.ts';
import { moment } from './format.ts';
import { Brand, Heading, Linked } from './parts/basics.tsx';
import { OverviewBody } from './views/overview-body.tsx';

function ReportPage({ report }: { report: Report }): JSX.Element {
  return (
    <Linked.Provider value={false}>
      <main class="alone">
        <Brand />
        <Heading
          title={report.title}
          lead={`How work with coding agents has gone here, as of ${moment(report.tsMs)}.`}
        />
        <OverviewBody summary={report} />
        {report.insights.sessions > 0 && (
          <>
            <Heading title="Insights" />
            <InsightsBody insights={report.insights} />
          </>
        )}
      </main>
    </Linked.Provider>
  );
}

const report: Report = JSON.parse(document.getElementById('data')?.textContent ?? '');
document.title = `${report.title} · Waymark report`;
render(<ReportPage report={report} />, document.body.appendChild(document.createElement('div')));
