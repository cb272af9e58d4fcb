import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Page {
  html: string;
  policy(uploadOrigin: string): string;
}

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#4f46e5"/><path d="M8 13V8h5m6 0h5v5m0 6v5h-5m-6 0H8v-5m3-3h10" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round" stroke-linejoin="round"/></svg>`;

const hashSource = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/**
 * One document with its script and styles inside. It names no address of its own, so it works under any
 * stage or base path, and it takes one invocation to load.
 */
export function loadPage(folder: string): Page {
  const script = readFileSync(join(folder, 'page.js'), 'utf8');
  const styles = readFileSync(join(folder, 'page.css'), 'utf8');
  const directives = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(styles)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ];
  return {
    html: `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>Scangate</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${styles}</style>
</head>
<body>
<div id="app"></div>
<noscript>The Scangate dashboard needs JavaScript.</noscript>
<script>${script}</script>
</body>
</html>`,
    policy: (uploadOrigin) => [...directives, `connect-src 'self' ${uploadOrigin}`].join('; '),
  };
}
