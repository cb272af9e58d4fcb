import { isDnsFailure } from '../../../core/aws/dns-errors';

/** IAM names the action that it denies, whichever kind of policy is the cause. */
export const isIamDenial = ({ name, message }: Error): boolean =>
  name === 'AccessDeniedException' && /not authorized to perform:? [\w-]+:\w+/.test(message);

/**
 * Whether Comprehend lacks a call in this region or account. A missing IAM permission is not among
 * these: it is a fault to mend, and fails the analysis.
 */
export function isNotOffered(error: unknown): boolean {
  const { name, code, message } = error as NodeJS.ErrnoException;
  return (
    // Comprehend has no host at all in some regions. EAI_AGAIN says that the resolver gave no answer.
    (isDnsFailure(error) && code !== 'EAI_AGAIN') ||
    (name === 'AccessDeniedException' && !isIamDenial(error as Error)) ||
    /^(SubscriptionRequired|NotAuthorized|UnknownOperation|UnsupportedOperation|UnsupportedLanguage)Exception$/.test(
      name,
    ) ||
    // Elsewhere it is reported to refuse toxicity calls with no message, which the SDK fills in.
    (name === 'InvalidRequestException' &&
      /^(UnknownError)?$|unsupported.operation|not (supported|available) in/i.test(message))
  );
}
