// Every layout has one line here. Nothing else needs to name it.
export { azure2019 } from './layouts/azure-2019';
export { azure2021 } from './layouts/azure-2021';
export { callLog } from './layouts/call-log';
export { huawei2023 } from './layouts/huawei-2023';
