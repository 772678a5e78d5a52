import type { TraceLayout } from './layout';
import { azure2019 } from './layouts/azure-2019';
import { azure2021 } from './layouts/azure-2021';
import { callLog } from './layouts/call-log';
import { huawei2023 } from './layouts/huawei-2023';

/**
 * The first layout that recognises the header reads the file, so the more specific layouts come
 * first.
 */
export const LAYOUTS: readonly TraceLayout[] = [huawei2023, azure2019, azure2021, callLog];
