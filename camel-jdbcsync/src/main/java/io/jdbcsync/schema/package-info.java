/** Names and designs target tables, and knows the references among them. */
package io.jdbcsync.schema;
