import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { SQSClient } from '@aws-sdk/client-sqs';
import { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import { LIMITS } from '../contract/limits';

/** Whatever is left out comes from the environment, by the SDK's own rules. */
export interface AwsAccess {
  region?: string;
  endpoint?: string;
  credentials?: { accessKeyId: string; secretAccessKey: string };
}

// The SDK waits for ever by default, which would outlast a lease.
export const withTimeouts = (silenceMs: number) => ({
  maxAttempts: 5,
  requestHandler: { connectionTimeout: 5000, socketTimeout: silenceMs },
});

export function createDynamoClient(access: AwsAccess = {}): DynamoDBDocumentClient {
  return DynamoDBDocumentClient.from(new DynamoDBClient({ ...withTimeouts(10_000), ...access }), {
    marshallOptions: { removeUndefinedValues: true },
  });
}

export function createS3Client(access: AwsAccess = {}): S3Client {
  return new S3Client({
    ...withTimeouts(60_000),
    // Otherwise a presigned URL carries the checksum of an empty body, and S3 refuses the upload.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // Asking first whether S3 will take the body costs a round trip, which only a large one is worth.
    expectContinueHeader: LIMITS.directUploadBytes + 1,
    // An emulator has no host name for each bucket.
    forcePathStyle: Boolean(access.endpoint ?? process.env.AWS_ENDPOINT_URL),
    ...access,
  });
}

export function createSqsClient(access: AwsAccess = {}): SQSClient {
  return new SQSClient({ ...withTimeouts(30_000), useQueueUrlAsEndpoint: false, ...access });
}
