// What the dashboard's function and its page say to each other about signing in.

export const TOKEN_CHARACTERS = 48;

/** Why a link or a session lets nobody in. */
export const SIGN_IN_PROBLEMS = {
  link_incomplete: 'This link was cut short on its way to you',
  link_unknown: 'This service does not know this link. It expired some time ago, or was changed on its way',
  link_used: 'This link has been used, and a link works only once',
  link_expired: 'This link has expired',
  no_session: 'You are not signed in',
  session_expired: 'Your session has reached its time limit',
  other_account: 'This browser has since signed in to another account',
  disabled: 'The operator has disabled this account',
  cancelled: 'The account was disabled for a time, which ended its links and sessions',
  removed: 'You have been removed from this account',
  attempt_unknown: 'This sign-in took too long, was used already, or did not begin in this browser',
  provider_unavailable: 'The sign-in provider cannot be reached, or is not set up correctly',
  provider_refused: 'The sign-in provider did not confirm who you are',
  unverified: 'The sign-in provider has not verified your e-mail address',
  stranger: 'Your e-mail address is not that of a member. Ask an admin to add it',
} as const;

export type SignInProblem = keyof typeof SIGN_IN_PROBLEMS;

/** The body of the dashboard's 401. */
export interface SignInRefusalBody {
  error: string;
  problem: SignInProblem;
  /** The account that the link or session was for, where that is known. */
  account_id?: string;
  /** Whether members can sign in without a link. */
  has_provider: boolean;
}

const TOKEN_IN_LINK = new RegExp(`^[^?]*?\\bsign-in\\b/*([0-9a-f]{0,${TOKEN_CHARACTERS}})`);

/**
 * The token in a link's path or fragment, even after a mail or chat program has percent-encoded the link,
 * or added the sentence's punctuation to it. Undefined if that is no sign-in link.
 */
export const tokenInLink = (part: string): string | undefined =>
  TOKEN_IN_LINK.exec(part.toLowerCase().replace(/%(25)*(23|2f)/g, '/'))?.[1];
