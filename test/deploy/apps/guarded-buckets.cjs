// A user's app with three buckets. With the context `guarded`, Scangate guards them all.
const { App, Duration, Stack } = require('aws-cdk-lib');
const { Code, Function: LambdaFunction, Runtime } = require('aws-cdk-lib/aws-lambda');
const { Bucket, EventType } = require('aws-cdk-lib/aws-s3');
const { SqsDestination } = require('aws-cdk-lib/aws-s3-notifications');
const { ServicePrincipal } = require('aws-cdk-lib/aws-iam');
const { Queue } = require('aws-cdk-lib/aws-sqs');
const { ScanService } = require('scangate');

const READ_OBJECT = `
import boto3
def handler(address, context):
    return boto3.client('s3').get_object(**address)['ContentLength']
`;

const app = new App();
const stack = new Stack(app, app.node.getContext('stackName'));
const isGuarded = Boolean(app.node.tryGetContext('guarded'));

const notifications = new Queue(stack, 'Notifications');
notifications.grantSendMessages(new ServicePrincipal('s3.amazonaws.com'));

const owned = new Bucket(stack, 'Owned', { versioned: true });
const declared = new Bucket(stack, 'Declared', { versioned: true });
declared.addEventNotification(EventType.OBJECT_CREATED, new SqsDestination(notifications));

const promoted = new Bucket(stack, 'Promoted');

const reader = new LambdaFunction(stack, 'Reader', {
  runtime: Runtime.PYTHON_3_13,
  handler: 'index.handler',
  code: Code.fromInline(READ_OBJECT),
  timeout: Duration.minutes(1),
});
owned.grantRead(reader);

const service = new ScanService(stack, 'Scans', {
  imageEngine: 'off',
  textEngine: 'off',
  guardedBuckets: isGuarded ? [{ bucketName: `${stack.stackName.toLowerCase()}-imported` }] : [],
});
if (isGuarded) {
  service.guardBucket(owned, { blockReads: true, promote: { bucket: promoted } });
  service.guardBucket(declared);
}
