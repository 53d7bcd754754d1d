/** Compares targets with their sources, and repairs them. */
package io.jdbcsync.verify;
