<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="24" tileheight="24" spacing="2" margin="1" tilecount="7" columns="7">
 <image source="tiles.png" width="182" height="26"/>
</tileset>
