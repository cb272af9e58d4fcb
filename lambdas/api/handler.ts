import { createApi } from '../../core/http/api';
import { restHandler } from '../../core/http/rest-handler';
import { createRouteServices } from '../../core/http/route-services';
import { createClients } from '../../core/services';
import { TextFunction } from '../../core/text-model/function-client';
import { apiEnvironment } from '../../core/wiring/environment';

const env = apiEnvironment.parse(process.env);
const textFunction = env.TEXT_FUNCTION ? new TextFunction(env.TEXT_FUNCTION) : undefined;

export const handler = restHandler(createApi(createRouteServices(env, createClients()), textFunction));
