// The thread dump that this page shows.

import {pageData} from '../header.js';
import {readDump} from './model.js';

export const dump = readDump(pageData);
