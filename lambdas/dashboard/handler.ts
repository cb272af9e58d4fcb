import { IdentityProvider } from '../../core/accounts/identity-provider';
import { createSignInServices } from '../../core/accounts/sign-in-store';
import { createDashboard } from '../../core/http/dashboard/app';
import { loadPage } from '../../core/http/dashboard/page';
import { restHandler } from '../../core/http/rest-handler';
import { createRouteServices } from '../../core/http/route-services';
import { createClients } from '../../core/services';
import { dashboardEnvironment } from '../../core/wiring/environment';

const env = dashboardEnvironment.parse(process.env);
const clients = createClients();
const services = { ...createRouteServices(env, clients), ...createSignInServices(env, clients) };

const provider = env.OIDC && new IdentityProvider({ ...env.OIDC, clientSecret: env.OIDC_CLIENT_SECRET });

export const handler = restHandler(createDashboard(services, loadPage(__dirname), provider));
