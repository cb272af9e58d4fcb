import { TAG_KEYS, tagKeysOf } from '../contract/guard';

export interface BlockedReads {
  bucketArn: string;
  prefixes: string[];
  guardDutyCompatible: boolean;
  /** The ARNs of the two roles, or patterns that match them alone. */
  scannerRole: string;
  taggerRole: string;
}

/** The statements of a bucket's policy behind `blockReads`. They deny what is not `allow`, so an untagged object is denied too. */
export function blockReadsStatements(reads: BlockedReads) {
  const { bucketArn, prefixes, scannerRole, taggerRole } = reads;
  const deny = {
    Effect: 'Deny',
    Principal: { AWS: '*' },
    Resource: prefixes.map((prefix) => `${bucketArn}/${prefix}*`),
  };
  return [
    {
      ...deny,
      Action: ['s3:GetObject', 's3:GetObjectVersion'],
      Condition: {
        StringNotEquals: { [`s3:ExistingObjectTag/${TAG_KEYS.decision}`]: 'allow' },
        ArnNotLike: { 'aws:PrincipalArn': [scannerRole, taggerRole] },
      },
    },
    {
      ...deny,
      Action: ['s3:PutObject', 's3:PutObjectTagging', 's3:PutObjectVersionTagging'],
      Condition: {
        'ForAnyValue:StringEqualsIgnoreCase': { 's3:RequestObjectTagKeys': tagKeysOf(reads) },
        ArnNotLike: { 'aws:PrincipalArn': [taggerRole] },
      },
    },
    // No condition can tell which tags are being replicated.
    { ...deny, Action: ['s3:ReplicateTags'] },
  ];
}
