export { eicar } from '../../core/definitions/eicar';
