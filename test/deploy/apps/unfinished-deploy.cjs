// A user's app whose deploy goes on after Scangate's part, until the resource `Rest` gets a signal.
const { App, CfnWaitCondition, Stack } = require('aws-cdk-lib');
const { ScanService } = require('scangate');

const app = new App();
const stack = new Stack(app, app.node.getContext('stackName'));
const service = new ScanService(stack, 'Scans', { signaturesDir: app.node.tryGetContext('signaturesDir') });

const rest = new CfnWaitCondition(stack, 'Rest');
rest.cfnOptions.creationPolicy = { resourceSignal: { timeout: 'PT10M' } };
rest.node.addDependency(service);
