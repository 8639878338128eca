<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tagstudio-project">
    <comment>TagStudio project</comment>
    <icon name="tagstudio-audio"/>
    <glob pattern="*.tagstudio"/>
  </mime-type>
  <mime-type type="application/x-tagstudio-model">
    <comment>TagStudio model</comment>
    <icon name="tagstudio-audio"/>
    <glob pattern="*.tsmodel"/>
  </mime-type>
</mime-info>
