import { startContentServices } from '../../tools/aws-stub/content-services';
import { startService } from '../support/service';
import { meterOf, times } from './meter';

/** Runs the service with the real text model, and with stand-ins for Rekognition and Comprehend that keep a bill. */
export async function withMeteredService(options, work) {
  process.env.SCANGATE_MODEL_CACHE =
    JSON.parse(process.env.SCANGATE_TEST_OWN_MODEL).SCANGATE_MODEL_CACHE ?? '';
  const textModel = options.props.textEngine !== 'off';
  const contentServices = await startContentServices();
  const service = await startService({
    ...options,
    props: { ...options.props, textModel },
    environment: () => ({ POWERTOOLS_METRICS_DISABLED: 'false' }),
  });
  try {
    if (textModel && service.textModel === 'off')
      throw new Error('This needs the text model: run "scangate model fetch".');
    return await work(service, meterOf(service, contentServices));
  } finally {
    await service.stop();
    await contentServices.stop();
  }
}

/** The bill for one piece of work, once it has been done as often to warm up. */
export async function average(meter, count, work) {
  for (let done = 0; done < count; done++) await work();
  const bill = await meter(async () => {
    for (let done = 0; done < count; done++) await work();
  });
  return times(1 / count, bill);
}
