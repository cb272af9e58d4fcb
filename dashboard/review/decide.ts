import type { ReviewRequest } from '../../core/contract/review';
import { call } from '../api';

export const reviewPath = (scanId: string) => `v1/scan/${encodeURIComponent(scanId)}/review`;

export const decide = (scanId: string, request: ReviewRequest) => call('POST', reviewPath(scanId), request);

export const REVIEW_WORDING = { name: 'Review', ifUnsure: "The file's page shows how it stands." };
