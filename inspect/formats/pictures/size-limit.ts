import { Failure } from '../../failure';
import { MAX_MEGAPIXELS } from '../../limits';
import type { Size } from '../format';

export function refuseHuge({ width, height }: Size): void {
  if (width * height > MAX_MEGAPIXELS * 1e6)
    throw new Failure('limit_exceeded', `The image has more than ${MAX_MEGAPIXELS} megapixels.`);
}
