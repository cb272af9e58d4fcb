import { stagedRules } from './rules/staged';
import { useLocalService } from './support/target';

stagedRules(useLocalService({ allowPrivateUrls: true }));
