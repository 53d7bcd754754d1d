<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="camel-jdbcsync">
  <!-- Install the JDBC drivers as bundles beside it. -->
  <feature name="camel-jdbcsync" version="0.2.0" description="Copies tables between databases">
    <feature prerequisite="true">wrap</feature>
    <feature>camel-core</feature>
    <bundle dependency="true">mvn:com.zaxxer/HikariCP/7.1.0</bundle>
    <bundle dependency="true">mvn:commons-codec/commons-codec/1.23.0</bundle>
    <bundle dependency="true">mvn:commons-io/commons-io/2.20.0</bundle>
    <bundle dependency="true">mvn:org.apache.commons/commons-csv/1.14.1</bundle>
    <bundle dependency="true">mvn:org.apache.commons/commons-lang3/3.20.0</bundle>
    <bundle dependency="true">mvn:org.apache.commons/commons-text/1.15.0</bundle>
    <bundle dependency="true">mvn:com.github.jsqlparser/jsqlparser/5.4</bundle>
    <!-- As it is published, this one demands CDI. -->
    <bundle dependency="true">wrap:mvn:jakarta.transaction/jakarta.transaction-api/2.0.1$overwrite=merge&amp;Import-Package=*;resolution:=optional</bundle>
    <bundle>wrap:mvn:org.jboss/jboss-transaction-spi/8.0.0.Final</bundle>
    <bundle>wrap:mvn:org.jboss.narayana.jta/narayana-jta/7.3.4.Final</bundle>
    <bundle>mvn:io.jdbcsync/camel-jdbcsync/0.2.0</bundle>
  </feature>
</features>
