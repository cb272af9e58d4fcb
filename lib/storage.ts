import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { AttributeType, BillingMode, ProjectionType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { BlockPublicAccess, Bucket, BucketEncryption, type LifecycleRule } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { FILE_PREFIX, OUTPUT_PREFIX, UPLOAD_PREFIX } from '../core/wiring/bucket-layout';
import { DUE_INDEX, LIST_INDEX, TABLE_KEYS } from '../core/wiring/table-layout';
import { exemptFromNag } from './nag';
import type { Settings } from './settings';

const text = (name: string) => ({ name, type: AttributeType.STRING });

/** A first deploy that rolls back has stored nothing, so it leaves nothing behind. */
const KEEP_DATA = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;

/** Everything that holds data. The ids here decide the logical ids, and changing one would replace its resource. */
export class Storage extends Construct {
  readonly accountsTable = this.table('Accounts');
  readonly scansTable = this.table('Scans');
  readonly filesBucket: Bucket;
  readonly definitionsBucket = this.bucket('Definitions', []);

  constructor(scope: Construct, id: string, { fileRetentionHours, reviewRetentionDays }: Settings) {
    super(scope, id);

    this.scansTable.addGlobalSecondaryIndex({
      indexName: DUE_INDEX.name,
      partitionKey: text(DUE_INDEX.partition),
      sortKey: { name: DUE_INDEX.sort, type: AttributeType.NUMBER },
      projectionType: ProjectionType.KEYS_ONLY,
    });
    this.scansTable.addGlobalSecondaryIndex({
      indexName: LIST_INDEX.name,
      partitionKey: text(LIST_INDEX.partition),
      sortKey: text(LIST_INDEX.sort),
      projectionType: ProjectionType.INCLUDE,
      nonKeyAttributes: [LIST_INDEX.projected],
    });

    // The sweeper deletes files on time. These rules are the backstop, with days to spare for a backlog.
    this.filesBucket = this.bucket('Files', [
      { prefix: UPLOAD_PREFIX, expiration: Duration.days(3) },
      ...[FILE_PREFIX, OUTPUT_PREFIX].map((prefix) => ({
        prefix,
        expiration: Duration.days(Math.ceil(Math.max(fileRetentionHours / 24, reviewRetentionDays)) + 3),
      })),
    ]);
  }

  private table(id: string): Table {
    return new Table(this, id, {
      partitionKey: text(TABLE_KEYS.partition),
      sortKey: text(TABLE_KEYS.sort),
      timeToLiveAttribute: TABLE_KEYS.expiry,
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: KEEP_DATA,
    });
  }

  private bucket(id: string, lifecycleRules: LifecycleRule[]): Bucket {
    const bucket = new Bucket(this, id, {
      encryption: BucketEncryption.S3_MANAGED,
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      lifecycleRules: [...lifecycleRules, { abortIncompleteMultipartUploadAfter: Duration.days(1) }],
      removalPolicy: KEEP_DATA,
    });
    exemptFromNag(bucket, {
      S1: 'Only the functions read the bucket, and they log each scan. The construct exposes it for access logs.',
    });
    return bucket;
  }
}
