/** Applies changes that come as messages. */
package io.jdbcsync.apply;
