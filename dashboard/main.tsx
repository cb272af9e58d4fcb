import { render } from 'preact';
import { App } from './app';
import './styles/theme.css';
import './styles/layout.css';
import './styles/controls.css';
import './styles/tables.css';
import './styles/scans.css';
import './styles/review.css';
import './styles/scan-list.css';
import './styles/usage.css';
import './styles/settings.css';

render(<App />, document.getElementById('app') as HTMLElement);
