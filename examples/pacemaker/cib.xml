<cib crm_feature_set="3.16.2" validate-with="pacemaker-3.9" epoch="27" num_updates="0" admin_epoch="0">
  <configuration>
    <crm_config>
      <cluster_property_set id="cib-bootstrap-options">
        <nvpair id="cib-bootstrap-options-cluster-name" name="cluster-name" value="files"/>
        <nvpair id="cib-bootstrap-options-stonith-enabled" name="stonith-enabled" value="true"/>
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="1" uname="alder">
        <instance_attributes id="nodes-1">
          <nvpair id="nodes-1-storage" name="storage" value="san"/>
        </instance_attributes>
      </node>
      <node id="2" uname="birch">
        <instance_attributes id="nodes-2">
          <nvpair id="nodes-2-storage" name="storage" value="san"/>
        </instance_attributes>
      </node>
      <node id="3" uname="cedar"/>
    </nodes>
    <resources>
      <primitive id="fence" class="stonith" type="fence_ipmilan"/>
      <clone id="locking-clone">
        <primitive id="dlm" class="ocf" provider="pacemaker" type="controld"/>
        <meta_attributes id="locking-clone-meta_attributes">
          <nvpair id="locking-clone-meta_attributes-interleave" name="interleave" value="true"/>
        </meta_attributes>
      </clone>
      <group id="nfs">
        <primitive id="nfs-fs" class="ocf" provider="heartbeat" type="Filesystem">
          <instance_attributes id="nfs-fs-instance_attributes">
            <nvpair id="nfs-fs-instance_attributes-directory" name="directory" value="/srv/nfs"/>
          </instance_attributes>
          <operations>
            <op id="nfs-fs-monitor-interval-20s" name="monitor" interval="20s" timeout="40s"/>
          </operations>
        </primitive>
        <primitive id="nfs-server" class="ocf" provider="heartbeat" type="nfsserver"/>
        <primitive id="nfs-vip" class="ocf" provider="heartbeat" type="IPaddr2"/>
      </group>
      <primitive id="backup" class="systemd" type="backup"/>
    </resources>
    <constraints>
      <rsc_location id="nfs-needs-san" rsc="nfs">
        <rule id="nfs-needs-san-rule" score="-INFINITY">
          <expression id="nfs-needs-san-rule-expr" attribute="storage" operation="ne" value="san"/>
        </rule>
      </rsc_location>
      <rsc_location id="nfs-prefers-birch" rsc="nfs" node="birch" score="100"/>
      <rsc_colocation id="nfs-with-locking" rsc="nfs" with-rsc="locking-clone" score="INFINITY"/>
      <rsc_colocation id="backup-with-nfs" rsc="backup" with-rsc="nfs" score="INFINITY"/>
      <rsc_order id="locking-then-nfs" first="locking-clone" first-action="start" then="nfs" then-action="start"/>
      <rsc_order id="nfs-then-backup" first="nfs" then="backup" kind="Mandatory"/>
    </constraints>
    <rsc_defaults>
      <meta_attributes id="build-resource-defaults">
        <nvpair id="build-resource-stickiness" name="resource-stickiness" value="1"/>
      </meta_attributes>
    </rsc_defaults>
  </configuration>
  <status/>
</cib>
