import { blackBoxRules } from './rules/black-box';
import { useTarget } from './support/target';

// One file, so that one service serves it all and no two tests count the same quota at once.
blackBoxRules(useTarget());
