// The profile that this page shows.

import {pageData} from '../header.js';
import {Profile} from './model/profile.js';

export const profile = await Profile.read(pageData);
export const data = profile.data;
