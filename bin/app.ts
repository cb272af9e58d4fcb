import { App } from 'aws-cdk-lib';
import { ScangateStack } from '../lib/scangate-stack';

const app = new App();
try {
  // `--context scangate=…` on the command line arrives as text; in cdk.json it is an object.
  const props = app.node.tryGetContext('scangate') ?? {};
  new ScangateStack(
    app,
    app.node.tryGetContext('stackName') ?? 'Scangate',
    typeof props === 'string' ? JSON.parse(props) : props,
  );
  // Here, so that a refusal at synthesis is printed as plainly as that of a prop.
  app.synth();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
