export { SETTING_TYPES } from '../../aws-shape/settings';
