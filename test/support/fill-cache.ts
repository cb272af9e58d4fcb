// Installs what several suites take from the user's cache, so that they can run side by side.
import { buildClamavLayer } from '../../layers/clamav';
import { buildImageLayer } from '../../layers/image';
import { installMiniStack } from '../deploy/ministack/install';
import { fromCondaForge, PROGRAMS } from './conda-forge';
import { cacheModelSource } from './model-source';

const GROUPS = {
  layers: () => [buildClamavLayer(), buildImageLayer()],
  programs: () => [Object.keys(PROGRAMS).map(fromCondaForge), installMiniStack()],
  model: () => cacheModelSource(process.env.HF_ENDPOINT),
};

GROUPS[process.argv[2]]();
