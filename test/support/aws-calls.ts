const JSON_SERVICES = {
  DynamoDB: 'dynamodb',
  AmazonSQS: 'sqs',
  AWSEvents: 'events',
  Rekognition: 'rekognition',
  Comprehend: 'comprehend',
};

/** By the query parameter that selects each. */
const BUCKET_READS = {
  'list-type': 'ListObjectsV2',
  versions: 'ListObjectVersions',
  versioning: 'GetBucketVersioning',
  notification: 'GetBucketNotification',
};

function s3Action(method, key, query) {
  if (!key) {
    if (method === 'POST') return 'DeleteObjects';
    if (method === 'HEAD') return 'HeadBucket';
    const action = BUCKET_READS[[...query.keys()].find((name) => name in BUCKET_READS)];
    // No role is granted a call by such a name, so the permission check reports it.
    return (method === 'GET' && action) || `${method}?${query}`;
  }
  if (query.has('tagging'))
    return { GET: 'GetObjectTagging', PUT: 'PutObjectTagging', DELETE: 'DeleteObjectTagging' }[method];
  if (query.has('uploads')) return 'CreateMultipartUpload';
  if (query.has('uploadId'))
    return { PUT: 'UploadPart', POST: 'CompleteMultipartUpload', DELETE: 'AbortMultipartUpload' }[method];
  return { GET: 'GetObject', HEAD: 'HeadObject', PUT: 'PutObject', DELETE: 'DeleteObject' }[method];
}

const isCloudFormation = ({ authorization }) => authorization?.includes('/cloudformation/');

export const hasTextBody = ({ headers }) => headers['x-amz-target'] || isCloudFormation(headers);

/** What an SDK request asks for. `body` is the text of a call that is not S3's. */
export function describeCall({ method, url, headers }, body) {
  // Powertools appends a mark of its own to the app id.
  const functionName = headers['user-agent']?.match(/ app\/([a-z-]+?)(-PT|\s|$)/)?.[1];
  const target = headers['x-amz-target'];
  if (target) {
    const service = Object.entries(JSON_SERVICES).find(([prefix]) => target.startsWith(prefix))?.[1];
    const input = JSON.parse(body);
    const [batchTable, batch] = Object.entries(input.RequestItems ?? {})[0] ?? [];
    const pk =
      (input.Key ?? input.Item ?? batch?.Keys?.[0])?.pk?.S ?? input.ExpressionAttributeValues?.[':pk']?.S;
    const record = input.Item?.data?.S && JSON.parse(input.Item.data.S);
    return {
      functionName,
      service,
      action: target.split('.').at(-1),
      resource: input.TableName ?? batchTable ?? input.QueueUrl,
      source: input.Entries?.[0].Source,
      pk,
      input,
      record,
    };
  }
  if (isCloudFormation(headers)) {
    const { Action: action, StackName: resource } = Object.fromEntries(new URLSearchParams(body));
    return { functionName, service: 'cloudformation', action, resource };
  }
  const invoked = url.match(/^\/2015-03-31\/functions\/([^/]+)\/invocations/)?.[1];
  if (invoked) return { functionName, service: 'lambda', action: 'InvokeFunction', resource: invoked };
  // Not through URL, which would resolve the dots in a key such as a/../b.
  const [, bucket, path, search] = url.match(/^\/([^/?]*)\/?([^?]*)(.*)/);
  const key = decodeURIComponent(path);
  const query = new URLSearchParams(search);
  const copySource = headers['x-amz-copy-source'];
  return {
    functionName,
    service: 's3',
    action: copySource ? 'CopyObject' : s3Action(method, key, query),
    copied: copySource && describeCall({ method: 'GET', url: `/${copySource}`, headers: {} }),
    resource: bucket,
    key,
    versionId: query.get('versionId') ?? undefined,
    prefix: query.get('prefix') ?? undefined,
  };
}
