import { createHash } from 'node:crypto';
import { readText } from '../base/files.ts';
import { packagePath } from '../base/package-path.ts';

export interface PageDocument {
  html: string;
  /** Lets the page run its own script and style, and nothing else. */
  policy: string;
}

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath d='M8 0l8 8-8 8-8-8z' fill='%23d9730d'/%3E%3C/svg%3E";

const fingerprint = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** Whether a file's text is that of a report, by marks that every report has had. */
export function isReport(html: string): boolean {
  return /^<!doctype html>[^{]*connect-src 'none'[^{]*<title>Waymark<\/title>/.test(html);
}

/** One of the built pages as a single HTML file. A page that is given `data` may make no request at all. */
export function pageDocument(entry: 'app' | 'report', data?: unknown): PageDocument {
  const script = readText(packagePath('dist', 'page', `${entry}.js`));
  const style = readText(packagePath('dist', 'page', `${entry}.css`));
  const policy = [
    "default-src 'none'",
    `script-src ${fingerprint(script)}`,
    `style-src ${fingerprint(style)}`,
    'img-src data:',
    `connect-src ${data === undefined ? "'self'" : "'none'"}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  // With no "<" in it, stored text cannot close the element that carries it.
  const json = JSON.stringify(data ?? null).replaceAll('<', '\\u003c');
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Waymark</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="data">${json}</script>
<script>${script}</script>
</body>
</html>
`;
  return { html, policy };
}
