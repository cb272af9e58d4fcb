import { join } from 'node:path';
import { pythonWith } from '../../support/packages';

/** Returns the Python that can import MiniStack. */
export const installMiniStack = () => pythonWith(join(__dirname, 'requirements.txt'));
