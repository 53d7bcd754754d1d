/** Maps rows onto a target, and writes them. */
package io.jdbcsync.write;
