import { createSignInServices } from '../../core/accounts/sign-in-store';
import { createDashboard } from '../../core/http/dashboard/app';
import { loadPage } from '../../core/http/dashboard/page';
import { restHandler } from '../../core/http/rest-handler';
import { createRouteServices } from '../../core/http/route-services';
import { createClients } from '../../core/services';
import { apiEnvironment } from '../../core/wiring/environment';

const env = apiEnvironment.parse(process.env);
const clients = createClients();
const services = { ...createRouteServices(env, clients), ...createSignInServices(env, clients) };

export const handler = restHandler(createDashboard(services, loadPage(__dirname)));
